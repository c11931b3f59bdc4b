"""What a session keeps: its plan, the updates of its sampler, and the subsets served."""
