"""The reviewer that needs no key: rules over the code before and after a change."""
