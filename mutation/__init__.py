"""Plants faults in the shim, and reports those that nothing catches."""
