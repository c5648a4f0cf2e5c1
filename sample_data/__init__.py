"""The generator of the synthetic sample tracker. Run it as `python -m sample_data`."""
