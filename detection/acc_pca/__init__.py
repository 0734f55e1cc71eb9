"""`acc-pca`: artificial colour contrast and principal component analysis.

After "Feature-set characterization for target detection based on artificial color contrast and
principal component analysis with robotic tealeaf harvesting applications". Only `pca` follows the
paper's own equations; the rest is our reconstruction from its abstract.
"""
