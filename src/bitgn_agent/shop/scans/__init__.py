"""OCR text: receipts and purchase requests, read through their noise and checked by their own arithmetic."""

from bitgn_agent.shop.scans.branch import find_branch
from bitgn_agent.shop.scans.purchase import PurchaseRequest, Wanted, read_purchase_request
from bitgn_agent.shop.scans.receipt import Item, Receipt, read_receipt

__all__ = ["Item", "PurchaseRequest", "Receipt", "Wanted", "find_branch", "read_purchase_request", "read_receipt"]
