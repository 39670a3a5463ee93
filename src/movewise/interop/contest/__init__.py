"""The Guandan contest's protocol, as the host of a table and as a guest at one. See docs/contest.md."""
