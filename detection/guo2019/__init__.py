"""`guo2019`: Guo and others, "Lychee Fruit Detection Based on Monocular Machine Vision in Orchard Environment".

Sensors 19(19):4091, 2019. Section and equation numbers here are the paper's; `pipeline` is its figure 3.
"""
