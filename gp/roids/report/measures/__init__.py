"""What is measured of a fit: its errors, its constants' standard errors and their digits."""
