// A wind tunnel 3 long and 1 high, with a step 0.2 high from x = 0.6, in square cells.
//   gmsh -2 forward-step.geo
SetFactory("OpenCASCADE");
DefineConstant[cells = 80];

Rectangle(1) = {0, 0, 0, 0.6, 0.2};
Rectangle(2) = {0, 0.2, 0, 0.6, 0.8};
Rectangle(3) = {0.6, 0.2, 0, 2.4, 0.8};
Coherence;

curves[] = Curve{:};
For i In {0:#curves[] - 1}
  box[] = BoundingBox Curve{curves[i]};
  Transfinite Curve{curves[i]} = Round(cells*(box[3] - box[0] + box[4] - box[1])) + 1;
EndFor
Transfinite Surface{:};
Recombine Surface{:};

inlet[] = Curve In BoundingBox{-0.1, -0.1, -1, 0.1, 1.1, 1};
outlet[] = Curve In BoundingBox{2.9, -0.1, -1, 3.1, 1.1, 1};
wall[] = Abs(CombinedBoundary{Surface{:};});
wall[] -= {inlet[], outlet[]};
Physical Curve("inlet") = {inlet[]};
Physical Curve("outlet") = {outlet[]};
Physical Curve("wall") = {wall[]};
Physical Surface("fluid") = {Surface{:}};
