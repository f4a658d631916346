import pytest

MODULES = {
    "shop/invoice.py": "def total_with_tax(lines, rate):\n    return sum(lines) * (1 + rate)\n",
    "shop/shipping.py": "def parcel_weight(items):\n    return sum(i.grams for i in items)\n",
    "shop/login.py": "def verify_password(user, password):\n    return user.hash == password\n",
}


@pytest.fixture
def shop(checkout):
    """A small project, with a fix and then a change at the end of its history."""
    checkout.commit("Open the shop", MODULES)
    for message, path, addition in [
        ("Add a tracking number", "shop/shipping.py", "def tracking_number(parcel): ..."),
        ("Fix the rounding of tax on invoices", "shop/invoice.py", "def round_tax(amount): ..."),
        ("Lock an account after five tries", "shop/login.py", "def lock_account(user): ..."),
    ]:
        checkout.commit(message, {path: f"{(checkout.path / path).read_text()}\n\n{addition}\n"})
    return checkout
