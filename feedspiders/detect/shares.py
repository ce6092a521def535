"""The shares of a list's items, or of a column's values, that the rules of detection ask for.

They are round numbers that were set by hand. None is 1, since real lists have adverts, pinned items and gaps.
"""

# Enough to be no accident. An optional field, such as a picture, may be this rare.
A_FEW = 0.2
# What each item should have, such as a title, can be this rare in a list that is mixed with other things.
SOME = 0.3
# Just under half, so that a field which every second item has is still found in a small sample.
MANY = 0.4
HALF = 0.5
# Clearly more than half.
OVER_HALF = 0.6
# What this share of the items has, the list has.
MOST = 0.7
# Of a sample of ten items, two may differ.
NEARLY_ALL = 0.8
# Only one in ten may differ, where a miss would lose items.
ALL_BUT_STRAYS = 0.9
