"""Whether two changes are the same work: squashed, picked or rebased.

`copies` tells where to look, `lines` how much two changes have in common, and `spans` whether
one is exactly the other.
"""
