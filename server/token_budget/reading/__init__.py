"""What a text tells the agent to do. `rules` decides, over the facts in `clause`, and `uses` is the way in."""
