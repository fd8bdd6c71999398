"""Leads build back ends to the CMake package that this wheel installs. It has no Python API."""
