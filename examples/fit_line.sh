#!/bin/sh
# Evolves a line through points on y = 2x + 1, of which one in twenty is wrong.
# awk is the evolutionary system, and the stateless route picks its cases.
#
# Usage: sh fit_line.sh [URL of a ROIDS server]
set -eu
export LC_ALL=C
url=${1:-http://127.0.0.1:8000}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

awk 'BEGIN { for (i = 1; i <= 100; i++) print i / 50 - 1, 2 * (i / 50 - 1) + 1 + (i % 20 ? 0 : 40) }' >points
awk 'BEGIN { srand(1); for (i = 0; i < 60; i++) print 10 * rand() - 5, 10 * rand() - 5 }' >population

# The first five lines' signed residuals on all points, as a JSON matrix.
residuals() {
  head -n 5 population | awk '
    NR == FNR { x[NR] = $1; y[NR] = $2; n = NR; next }
    { printf "%s", (FNR == 1 ? "[[" : ",[")
      for (i = 1; i <= n; i++) printf "%g%s", $1 * x[i] + $2 - y[i], (i < n ? "," : "]") }
    END { print "]" }' points -
}

# Each line after its mean squared error on the comma-separated cases, best first.
ranked() {
  awk -v cases="$1" '
    NR == FNR { x[NR] = $1; y[NR] = $2; next }
    { n = split(cases, picked, ","); sum = 0
      for (i = 1; i <= n; i++) sum += ($1 * x[picked[i]] + $2 - y[picked[i]]) ^ 2
      printf "%.9f %s\n", sum / n, $0 }' points population | sort -n
}

generation=0
while [ "$generation" -lt 40 ]; do
  # One call serves ten generations. index_base 1 numbers the points as awk does.
  cat >request <<JSON
{"errors": $(residuals), "transform": "squared", "index_base": 1, "seed": 1,
 "generation": $generation, "count": 10}
JSON
  curl --silent --show-error --fail-with-body --retry 5 --retry-connrefused "$url/downsample" \
    ${ROIDS_API_KEY:+--oauth2-bearer "$ROIDS_API_KEY"} \
    --header 'Content-Type: application/json' --data-binary @request --output reply ||
    { cat reply >&2; exit 1; }

  for cases in $(grep -o '"cases":\[[0-9,]*' reply | cut -d '[' -f 2); do
    ranked "$cases" >ranking
    generation=$((generation + 1))
    # The best ten have six children each, in ever smaller steps.
    awk -v g="$generation" '
      BEGIN { srand(g); step = 4 * 0.88 ^ g }
      NR <= 10 { for (i = 0; i < 6; i++) print $2 + step * (rand() - 0.5), $3 + step * (rand() - 0.5) }
    ' ranking >population
  done
  read -r error slope intercept <ranking
  echo "after $generation generations: y = $slope x + $intercept, error on the subset $error"
done
awk -v a="$slope" -v b="$intercept" '
  { sum += ((a - 2) * $1 + b - 1) ^ 2 } END { print "error on clean data:", sum / NR }' points
