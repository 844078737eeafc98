"""Hosted runs: taking in programs, handing their runs to runners, and turning the results into steps."""
