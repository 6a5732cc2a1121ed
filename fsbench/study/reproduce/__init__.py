"""What a results folder holds so that anyone can recompute it, and the recomputation."""
