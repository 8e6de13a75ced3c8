# What a release promises, and the shape of the tree.
TESTS += %D%/layers.sh
EXTRA_DIST += %D%/layers.sh
