from pathlib import Path

from rocmfleet.inventory import load_groups

globals().update(load_groups(Path(__file__).with_name("course.yaml")))
