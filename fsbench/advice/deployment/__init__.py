"""After selecting: saving the list, applying it to later tables, and checking that it still holds."""
