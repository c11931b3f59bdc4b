"""The study of the ROIDS paper: its design, published results and claims."""
