"""Feature selectors. They know nothing of configs, storage or clusters."""
