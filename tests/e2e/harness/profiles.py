"""Small hardware profiles whose plans are easy to foresee."""


def device(
    name, ops=(), fixed_us=1, us_per_mflop=1, launch_us=0, transfer_us=0, extra="", rules=""
):
    names = ", ".join(f'"{op}"' for op in ops)
    return f"""devices {{
  name: "{name}" {extra}
  kernels {{ fixed_us: {fixed_us} us_per_mflop: {us_per_mflop} }}
  handover {{
    launch_us: {launch_us}
    upload {{ fixed_us: {transfer_us} }}
    download {{ fixed_us: {transfer_us} }}
  }}
  support {{ {rules} ops {{ op: [{names}] }} }}
}}
"""


def write_profile(path, *accelerators):
    """The host takes 100 us for any op, and 1000 us more for each million flops."""
    host = device("CPU", fixed_us=100, us_per_mflop=1000)
    path.write_text('name: "test"\n' + host + "".join(accelerators))
    return path
