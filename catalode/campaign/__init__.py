"""The loop of train, suggest, measure and retrain, which needs both the store and the models."""
