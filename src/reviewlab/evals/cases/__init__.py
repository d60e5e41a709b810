"""Making, reading and writing cases: changes whose faults are known."""
