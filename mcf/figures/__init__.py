"""Result tables as Plotly figures."""
