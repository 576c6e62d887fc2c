set(pytest ${Python_EXECUTABLE} -B -m pytest -q -ra -p no:cacheprovider)

# The further arguments go to pytest.
function(kdsl_add_pytest name device)
  add_test(NAME pytest-${name} COMMAND ${pytest} ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(pytest-${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
    "KDSL_DEVICE=${device};PYTHONPATH=${PROJECT_BINARY_DIR}/python;KDSL_TUNING_FILE=")
endfunction()

set(algorithms test_numerics.py test_selections.py)
set(on_every_device test_arrays.py test_cuda.py test_kernels.py test_library.py ${algorithms})
kdsl_add_pytest(cpu cpu --ignore=test_wheel.py)
kdsl_add_pytest(gfx942 emu:gfx942 ${on_every_device})
kdsl_add_pytest(gfx1100 emu:gfx1100 test_cuda.py ${algorithms})
kdsl_add_pytest(check cpu:check ${algorithms} test_cpu_kernels.py
                -k "not real_transforms or float32-64 or float32-7]")
kdsl_add_pytest(hip hip ${on_every_device} test_frameworks.py test_huge.py)
kdsl_add_pytest(cuda cuda ${on_every_device} test_frameworks.py test_huge.py)
kdsl_add_pytest(wheel cpu test_wheel.py)
