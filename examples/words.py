# Counts the words of the input, which is under the editor.
# input: The rain in Spain stays mainly in the plain.
# input: In the plain, the rain stays.
import re
import sys
from collections import Counter

words = re.findall(r"\w+", sys.stdin.read().lower())
for word, count in Counter(words).most_common(4):
    print(f"{word:8}{'#' * count}")
