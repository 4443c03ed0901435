"""The linear programs behind the planners and the bound, all solved by HiGHS."""
