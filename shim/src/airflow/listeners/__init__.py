"""Plugins mark their listeners with this. Leoflow loads no plugins, so none is called."""

from airflow._leoflow.requirements import need

hookimpl = need("pluggy", "a listener needs").HookimplMarker("airflow")
