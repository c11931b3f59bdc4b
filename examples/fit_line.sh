#!/bin/sh
# Evolves a line through points on y = 2x + 1, of which one in twenty is wrong.
# awk is the evolutionary system, and an adaptive session picks its cases.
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

post() {
  curl --silent --show-error --fail-with-body --retry 5 --retry-connrefused "$url/sessions$1" \
    ${ROIDS_API_KEY:+--oauth2-bearer "$ROIDS_API_KEY"} \
    --header 'Content-Type: application/json' --data-binary "$2" --output reply ||
    { cat reply >&2; exit 1; }
}

# A list in the reply, with commas: the last one of this name.
list() { sed -n "s/.*\"$1\":\[\([-+.e0-9,]*\)\].*/\1/p"; }

# The signed residuals of the members $1 on the cases $2, as a JSON matrix.
residuals() {
  awk -v members="$1" -v cases="$2" '
    NR == FNR { x[NR] = $1; y[NR] = $2; next }
    { a[FNR] = $1; b[FNR] = $2 }
    END { m = split(members, who, ","); n = split(cases, on, ",")
      for (i = 1; i <= m; i++) for (j = 1; j <= n; j++)
        printf "%s%g", (j > 1 ? "," : i > 1 ? "],[" : "[["), a[who[i]] * x[on[j]] + b[who[i]] - y[on[j]]
      print "]]" }' points population
}

# index_base 1 numbers points and members as awk does.
post '' '{"n_cases": 100, "transform": "squared", "index_base": 1, "seed": 1}'
id=$(sed 's/.*"id":"\([^"]*\)".*/\1/' reply)
post "/$id/downsample" '{"generation": 0}'
everyone=$(seq -s , 60)

for generation in $(seq 0 59); do
  cases=$(list cases <reply)
  post "/$id/tell" "{\"generation\": $generation, \"errors\": $(residuals "$everyone" "$cases")}"
  list fitness <reply | tr , '\n' | paste - population | sort -g >ranking
  members=$(list members <reply)
  if [ -n "$members" ]; then
    errors=$(residuals "$members" "$(sed 's/"next_subset".*//' reply | list cases)")
    post "/$id/measurements" "{\"generation\": $generation, \"errors\": $errors}"
  fi
  # The best ten have six children each, in ever smaller steps.
  awk -v g="$generation" '
    BEGIN { srand(g); step = 4 * 0.92 ^ g }
    NR <= 10 { for (i = 0; i < 6; i++) print $2 + step * (rand() - 0.5), $3 + step * (rand() - 0.5) }
  ' ranking >population
done
read -r _ slope intercept <ranking
echo "y = $slope x + $intercept"
awk -v a="$slope" -v b="$intercept" '
  { sum += ((a - 2) * $1 + b - 1) ^ 2 } END { print "error on clean data:", sum / NR }' points
