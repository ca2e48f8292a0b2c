"""tilelang-compile --tune: times an autotuned kernel's configurations on a device, and keeps the best."""
