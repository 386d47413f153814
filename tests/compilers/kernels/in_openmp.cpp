void relax(double *out, double *in, int n)
{
#pragma omp target teams distribute parallel for is_device_ptr(out, in)
    for (int i = 0; i < n; i++)
        out[i] = in[i];
}

extern "C" void clear_all(double *out)
{
#pragma omp target is_device_ptr(out)
    out[5] = 0;
}
