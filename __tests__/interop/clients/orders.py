"""The task that every client is given."""
import os

BASE_URL = os.environ["PROXY_URL"]
KEY = os.environ["GATEWAY_KEY"]
MODEL = os.environ["MODEL"]
TASK = "Deal with order A1001."


def find_order(order: str) -> str:
    """Look an order up."""
    return f"Order {order} holds a kettle. It arrived broken. The customer lives in 杭州."


def refund_order(order: str) -> str:
    """Refund an order."""
    return f"Refunded {order}."
