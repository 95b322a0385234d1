"""WebShop: search a shop and buy the product that a customer describes."""
