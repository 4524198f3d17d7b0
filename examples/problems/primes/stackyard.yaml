title: Count the primes
limits:
  instructions: 200_000_000
groups:
  sample: {scored: false}
  secret/1-small: {points: 4}
  secret/2-large:
    points: 6
    scoring: all_or_nothing
    stop_at_first_failure: true
    requires: [secret/1-small]
tests:
  sample/2: {hint: Is n itself counted?}
