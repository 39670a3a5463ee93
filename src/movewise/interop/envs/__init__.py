"""The games as Gymnasium and PettingZoo environments. Import them from `movewise.gym` and `movewise.zoo`."""
