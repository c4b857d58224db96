# shellcheck shell=bash
# Prints the search's question that has no answer yet. It waits half a second for one.
for _ in {1..25}; do
    for question in question-*.json; do
        [[ -e $question && ! -e answer-${question#question-} ]] && exec cat "$question"
    done
    sleep 0.02
done
