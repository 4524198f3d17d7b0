"""Strings, dictionaries and regular expressions."""
import re
from collections import Counter

text = " ".join(f"{'abcdefg'[index % 7]}word{index * index % 5003:04}," for index in range(250000))
counts = {}
for word in text.replace(",", "").upper().split():
    counts[word[::-1]] = counts.get(word[::-1], 0) + 1
digits = Counter(match.group(2) for match in re.finditer(r"([a-c])word(\d)\d*", text))
print(len(counts), max(counts.items(), key=lambda item: (item[1], item[0])), digits.most_common(2))
