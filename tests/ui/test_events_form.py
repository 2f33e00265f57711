from streamlit.testing.v1 import AppTest


def page(content):
    import streamlit as st

    from mcf.project.dataset import Dataset
    from mcf.project.source import Source
    from mcf.ui.data.events import build_from_events, start_from_open_table
    from mcf.ui.session import current_workspace

    workspace = current_workspace()
    if workspace.project.dataset is None:
        workspace.load(Dataset.read(Source("visits.csv"), {"visits.csv": content}))
    st.button("Start", key="start", on_click=start_from_open_table, args=(workspace,))
    build_from_events(workspace)
    st.session_state["table"] = workspace.project.dataset.reading.table


def press_build(app):
    next(button for button in app.button if button.label.startswith("Build")).click().run()
    return app.session_state["table"]


def test_the_open_table_becomes_a_log_whose_codes_are_taken_as_written():
    content = b"patient,day,dx,died\na,1,401.1,1\na,2,401.10,1\na,9,12.5,1\nb,1,401.1,0\nb,8,12.5,0\n"
    app = AppTest.from_function(page, args=(content,), default_timeout=60).run()
    app.button(key="start").click().run()
    app.number_input(key="events after_entry").set_value(5).run()
    assert press_build(app).to_dict("list") == {"patient": ["a", "b"], "died": [1, 0], "dx": [401.1, 401.1]}
    app.selectbox(key="events 0 code").set_value("dx").run()
    assert list(press_build(app)) == ["patient", "died", "401.1", "401.10"]
