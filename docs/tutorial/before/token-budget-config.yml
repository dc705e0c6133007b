# The limit is low, so that this small project has something to show. The default is 5000.
limits:
  memory_tokens: 500
