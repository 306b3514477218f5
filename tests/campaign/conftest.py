from tests.support.toy import empty_toy_store, model, space, toy, toy_store, wear

__all__ = ["empty_toy_store", "model", "space", "toy", "toy_store", "wear"]
