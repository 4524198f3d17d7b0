problem_format_version: 2025-09
type: scoring
name: Find a pair
uuid: 77dcad83-5e6f-4815-91b9-453d404e9f83
limits:
  time_limit: 0.001
