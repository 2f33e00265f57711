"""The dashboard's entry point: `streamlit run app.py`, or the `mcf` command."""

import streamlit as st

from mcf.ui.middleware import MIDDLEWARE
from mcf.ui.navigation import navigate
from mcf.ui.server import lifespan


def main() -> None:
    # Defined here, because Streamlit looks for pages/ beside this function's file.
    navigate()


if __name__ == "__main__":
    main()
else:
    app = st.App(main, lifespan=lifespan, middleware=MIDDLEWARE)
