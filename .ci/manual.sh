# Sourced by bash, at the top of the checkout.

manual=$PWD/docs

# block PAGE LANGUAGE N prints the nth fenced block of that language on a page of the manual.
block() {
    awk -v fence="\`\`\`$2" -v n="$3" '/^```/ { on = $0 == fence && ++seen == n; next } on' "$manual/$1"
}
