// A unit cube in a free stream along x: 26 blocks round the one that it fills.
//   gmsh -3 cube.geo
SetFactory("OpenCASCADE");
DefineConstant[cells = 2];
xs[] = {-3, -0.5, 0.5, 6};
ys[] = {-3, -0.5, 0.5, 3};

For block In {0:26}
  i = block % 3;
  j = Floor(block/3) % 3;
  k = Floor(block/9);
  If (block != 13)
    Box(block + 1) = {xs[i], ys[j], ys[k], xs[i + 1] - xs[i], ys[j + 1] - ys[j], ys[k + 1] - ys[k]};
  EndIf
EndFor
Coherence;

Transfinite Curve{:} = cells + 1;
Transfinite Surface{:};
Recombine Surface{:};
Transfinite Volume{:};

wall[] = Surface In BoundingBox{-0.6, -0.6, -0.6, 0.6, 0.6, 0.6};
far[] = Abs(CombinedBoundary{Volume{:};});
far[] -= wall[];
Physical Surface("wall") = {wall[]};
Physical Surface("far") = {far[]};
Physical Volume("fluid") = {Volume{:}};
