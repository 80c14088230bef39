"""Images: reading them, changing them, and naming them so that a table can hold them."""
