"""Five published studies as worked examples. Each folder holds its study files and one function, `run`."""

EXAMPLES = {
    "bamboo": "Bamboo columns under eccentric load. Simulated; the quickest.",
    "buckling": "Lateral-torsional buckling of prestressed steel beams. Simulated.",
    "cfst": "Concrete-filled steel tube stub columns. 1,316 published rows, downloaded.",
    "corbels": "Shear of corbels, simulated, and of 840 real deep beams, downloaded.",
    "fire": "Moment capacity of concrete beams in fire. Simulated.",
}
