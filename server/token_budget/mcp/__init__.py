"""The front end for agents."""
