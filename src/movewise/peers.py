"""Adapters for DouZero and RLCard, in both directions. See docs/ecosystem.md."""

from movewise.interop.doudizhu.guests import FromDouZero, FromRLCard
from movewise.interop.doudizhu.players import DouZeroPlayer, RLCardPlayer

__all__ = ["DouZeroPlayer", "FromDouZero", "FromRLCard", "RLCardPlayer"]
