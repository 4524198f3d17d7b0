problem_format_version: 2025-09
name: Two factors
uuid: b0c03474-59af-44c1-9cc3-61b0061dcb4a
limits:
  time_resolution: 0.01
