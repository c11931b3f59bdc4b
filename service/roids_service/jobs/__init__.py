"""Advancing runs slice by slice, in worker processes here or on Dask."""
