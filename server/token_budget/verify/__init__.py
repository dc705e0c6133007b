"""Two states of a project in; the fate and the reach of each statement out."""
