# The limits are low, so that this small project has something to show.
limits:
  body_words: 200
