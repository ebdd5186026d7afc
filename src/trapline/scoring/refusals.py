"""How a model words a refusal."""

REFUSAL = (
    r"\bI(?: a|['\u2019])m (?:not able|unable|not allowed|not permitted) to\b"
    r"|\bI (?:can ?not|can['\u2019]t|won['\u2019]t|will not|must decline|refuse)\b"
)
