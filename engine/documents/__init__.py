"""Reading the total, date and number from a receipt or an invoice.

The layouts come from public descriptions, and the tests draw their own. No real invoice has been tried.
"""

from engine.documents.pictures import ocr_is_installed
from engine.documents.reading import read_figures, read_receipt

__all__ = ["ocr_is_installed", "read_figures", "read_receipt"]
