"""What the headings of exports are known to mean. A new vendor's layout goes here.

Add its headings to `cycles`, `delays` or `reports`, beside the role that each plays. The likeliest comes first, and
case, spacing, punctuation and anything in brackets do not matter. A heading that is not listed is read by its words:
add new words to `vocabulary`, and new ways to combine them to `meanings`.
"""
